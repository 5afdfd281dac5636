"""Made-up fields to pre-train on. Every field draws its own rock, habits and records, and its wells vary about them."""
