"""From a photograph of the dots to the area that each primary covers."""
