"""One topic a module. The bot loads each of them as an extension."""
