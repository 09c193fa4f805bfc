"""The store, the catalogue of cubes, sightings and the data browser."""
