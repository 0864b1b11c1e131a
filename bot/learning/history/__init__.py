"""Reading channels' past messages from Discord. Three jobs do, each on its own schedule.

A `backfill` learns the past when an admin asks. `catch_up` fetches what the bot missed while it was away.
The `recheck` slowly compares all that is stored with Discord. Each goes back through a channel with a
`walk`, and has `pages` read, prepare and store what it finds. A backfill reads on while it stores.
"""
