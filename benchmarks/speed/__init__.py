"""Times every feature in Discord, the terminal and Python, beside markovify and cobe.

python -m benchmarks.speed LOG.jsonl.gz [MORE LOGS]

`job` writes the files for one size. `in_discord`, `in_terminal`, `in_python` and `rivals` each have a table
of features, which `timing` repeats and checks. `report` prints the figures.
"""
