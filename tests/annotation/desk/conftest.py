import pytest

from annotation.desk.studies import create_study
from benchmark.tasks.building import Selection, build_task_set


@pytest.fixture
def make_study(make_user):
    def make(*cubes, name="Study", selection=None, **fields):
        task_set = build_task_set(Selection(cubes=cubes, **(selection or {"tracks": ["T1"]})))
        usual = {
            "size": 50,
            "open_to_all": True,
            "contracts": [] if fields.get("mode") else ["neighbourhood-rain"],
        }
        return create_study(make_user("admin"), name=name, task_set=task_set, **(usual | fields))

    return make
