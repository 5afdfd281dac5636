"""How wells respond to a planned pressure, whichever model forecasts them. docs/decisions.md has the method."""
