"""Who answers: episodes, agents and their runs."""
