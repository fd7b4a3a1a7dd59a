"""The models that data/ideals.json and data/ladder.json describe."""

import json
from pathlib import Path

import graphoid as gd


def cases(name):
    path = Path(__file__).parent / "data" / f"{name}.json"
    return {case["id"]: case for case in json.loads(path.read_text(encoding="utf-8"))["cases"]}


def model_of(case):
    """None for a case that is no model of the library, but only a map."""
    family, m = case["family"], case["model"]
    colors = m.get("vertex_classes", []) + m.get("edge_classes", [])
    if family in ("undirected", "rcon"):
        return gd.Gaussian(gd.UG(m["edges"], vertices=m["vertices"], colors=colors))
    if family in ("dag", "coloured_dag"):
        return gd.Gaussian(gd.DAG(m["directed"], vertices=m["vertices"], colors=colors))
    if family == "mixed":
        graph = gd.MixedGraph(m["directed"], bidirected=m["bidirected"], vertices=m["vertices"])
        return gd.Gaussian(graph)
    if family == "loglinear":
        return gd.LogLinear(m["facets"], levels=dict(zip(m["vertices"], m["levels"], strict=True)))
    if family == "factor" and all(loads == m["vertices"] for loads in m["factors"]):
        return gd.FactorModel(len(m["vertices"]), factors=len(m["factors"]))
    return None
