"""The exports of social platforms as tables of events, with a module for each platform."""
