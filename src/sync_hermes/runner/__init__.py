"""One bounded Hermes run. Standard library only, so that it can be copied to another host."""
