"""Each section is a function from a `Study` to a `Section`."""
