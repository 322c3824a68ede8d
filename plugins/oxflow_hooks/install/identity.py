"""Works out the developer's handle."""
