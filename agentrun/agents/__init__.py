"""The built-in agents. They reach data through `EpisodeInterface` alone."""
