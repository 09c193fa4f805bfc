from grimp import ImportGraph

from tools.import_contracts import Apart


def test_chains_are_found_and_absent_packages_do_no_harm():
    graph = ImportGraph()
    for importer, imported in [("plain.a", "helper"), ("helper", "web.views"), ("plain.b", "web.types")]:
        graph.add_import(importer=importer, imported=imported)
    options = {"sources": ["plain", "absent"], "forbidden": ["web"], "allowed": ["web.types"]}
    check = Apart("test", {}, options).check(graph, verbose=False)
    assert not check.kept
    assert check.metadata["chains"] == [["plain.a", "helper", "web.views"]]
