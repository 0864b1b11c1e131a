"""Making sentences out of stored text. Whatever is random comes from the `Random` passed in."""
