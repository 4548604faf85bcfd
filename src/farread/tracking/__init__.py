"""From clear sightings to tracks that reach back to far text."""
