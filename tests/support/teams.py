"""An outside team that works through the API."""

from rest_framework.test import APIClient

from wrb_web.accounts.services import issue_token

SYSTEM = {"container_digest": "sha256:" + "a" * 64, "model_snapshot": "none", "prompts_sha256": "b" * 64}


class Team:
    def __init__(self, user):
        self.user, self.api = user, APIClient()
        self.api.credentials(HTTP_AUTHORIZATION=f"Bearer {issue_token(user, 'test', ['episodes'])[1]}")

    def sealed(self, name):
        system = self.api.post("/api/systems/", {"name": name, **SYSTEM}).json()["id"]
        return self.api.post(f"/api/systems/{system}/seal/").json()["id"]

    def call(self, episode, tool, **arguments):
        return self.api.post(f"/api/episodes/{episode}/calls/", {"tool": tool, "arguments": arguments}).json()

    def answer_next(self, run):
        """Nowcasts the run's next episode. Returns its id, or None if there is none."""
        opened = self.api.post(f"/api/runs/{run}/next/").json()
        if episode := opened["episode"]:
            asked = opened["brief"]["task"]["params"]
            radar = self.call(
                episode, "fetch", source=asked["source"], variable=asked["source_variable"], hours=0.5
            )
            forecast = self.call(episode, "run_nowcast", method="probabilistic", radar=radar["artifact"])
            assert (
                self.call(episode, "submit", answer={"forecast": forecast["artifact"]})["outcome"]
                == "answered"
            )
        return episode
