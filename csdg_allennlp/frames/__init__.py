"""Who did what: a sentence seen as events, and the rules for one without an event layer."""
