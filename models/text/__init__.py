"""From what people type to words, and from words back to text that is safe to show."""
