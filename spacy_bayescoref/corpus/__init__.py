"""Long documents, and entities across documents."""
