"""The long-term methods, and their blend. docs/reserves.md describes them."""
