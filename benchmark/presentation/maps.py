"""A task's places on a map of some evidence."""

from collections.abc import Mapping

from benchmark.displays.composite import Composite, compose, grid_around
from benchmark.displays.scene import build_scene
from benchmark.displays.viewing import UrlMaker, Viewing
from benchmark.presentation.base import Presentation


def situation(
    presentation: Presentation,
    viewing: Viewing,
    url: UrlMaker,
    choices: Mapping[str, str] = {},
    *,
    frame_count: int = 48,
    uncluttered: bool = False,
) -> Composite:
    """It opens on the task's own weather; `uncluttered`, without the overlays. With no evidence, the places alone."""
    places = presentation.places()
    made = compose(
        viewing,
        url,
        base=choices.get("base", ""),
        compare=choices.get("compare", ""),
        about=presentation.variables(),
        places=places,
        # Only the gauges' last hour is asked about.
        frame_count=1 if presentation.form == "gauges" else frame_count,
    )
    if made.scene and uncluttered and (opening := made.scene["panels"][0][:1]) and opening[0] in made.grids:
        made.scene["panels"] = [opening]
    if made.scene or not (grid := presentation.grid() or grid_around(places)):
        return made
    blank = build_scene(grid, [], places=places, simulated=viewing.simulated, hide_dates=viewing.hide_dates)
    return Composite(blank, [], {})
