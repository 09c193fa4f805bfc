"""A nowcasting agent. Set WRB_URL and WRB_TOKEN, and run this file."""

from agentrun.client import Client, RemoteEpisode, ToolError


def answer(episode: RemoteEpisode) -> None:
    asked = episode.brief()["task"]["params"]
    if "events" not in asked:
        episode.call("abstain", reason="I only forecast grids.")
        return
    try:
        radar = episode.call("fetch", source=asked["source"], variable=asked["source_variable"], hours=0.5)
        if not episode.call("ask_verifier", artifacts=[radar["artifact"]])["passed"]:
            episode.call("escalate", reason="The radar looks wrong.")
            return
        forecast = episode.call("run_nowcast", method="learned", radar=radar["artifact"])
    except ToolError as error:
        episode.call("abstain", reason=str(error))
        return
    episode.call("submit", answer={"forecast": forecast["artifact"]})


if __name__ == "__main__":
    client = Client()
    run = client.play(client.start_run("my-first-agent", tracks=["T1"], limit=6), answer)
    print(f"Run {run['id']}: T1 score {run['summary']['tracks']['T1']['score']:.3f}")
