"""Sphinx's settings."""

from numpydoc.xref import DEFAULT_LINKS

import groundswell

project = "Groundswell"
release = groundswell.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]

myst_heading_anchors = 4
smartquotes = False  # a flag must be fit to copy
default_role = "literal"
autosummary_generate = False
autodoc_typehints = "none"  # the docstrings give the types in plainer words
autodoc_member_order = "bysource"
numpydoc_show_class_members = False  # autodoc gives them in full
# Of the words in a type, only the public classes become links.
numpydoc_xref_param_type = True
numpydoc_xref_ignore = "all"
numpydoc_xref_aliases = {word: word for word in DEFAULT_LINKS}  # those lead to other sites
numpydoc_xref_aliases |= {
    name: f"{part.__name__}.{name}"
    for part in (groundswell, groundswell.theory, groundswell.superstar)
    for name in part.__all__
    if name[0].isupper()
}

html_theme = "furo"
html_title = f"Groundswell {release}"
html_static_path = ["static"]
html_css_files = ["manual.css"]
html_show_copyright = False
html_copy_source = False
html_show_search_summary = False  # it needs a server, and the site must work as files


def _is_field_of_tuple(_app, _what, _name, member, _skip, _options):
    """Their class describes them, and their own docstring is only Python's."""
    return True if type(member).__name__ == "_tuplegetter" else None


def setup(app):
    app.connect("autodoc-skip-member", _is_field_of_tuple)
