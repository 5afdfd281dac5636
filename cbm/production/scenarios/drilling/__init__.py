"""What a field's past wells say of its next ones. docs/decisions.md has the method."""
