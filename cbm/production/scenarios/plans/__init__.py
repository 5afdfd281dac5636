"""How wells answer a planned pressure, whatever model forecasts them. docs/decisions.md has the method."""
