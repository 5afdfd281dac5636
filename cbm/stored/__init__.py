"""What cbm stores, and how it is read back. A stored run may be a stranger's, so nothing in it is trusted to run."""
