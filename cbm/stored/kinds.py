"""The stable names under which classes are saved, and which classes a saved run may build."""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from importlib.metadata import entry_points
from typing import Any

from cbm.errors import UserError
from cbm.estimators import is_harmless
from cbm.settings import Settings
from cbm.stored.libraries import DISTRIBUTION

ENTRY_POINTS = "cbm.kinds"
KIND, VERSION, CLASS = "_kind_", "_version_", "_class_"
Trust = Sequence[str] | str | None

# A name stays for good. When its code moves, only the path changes.
KINDS = {
    "production": "cbm.production.task.Production",
    "gas_content": "cbm.gas_content.task.GasContent",
    "surrogate": "cbm.surrogate.task.Surrogate",
    "trainer": "cbm.learning.trainer.Trainer",
    "arps": "cbm.production.models.arps.DeclineCurve",
    "attention_bigru": "cbm.production.models.attention_bigru.AttentionBiGru",
    "bpnn": "cbm.production.models.bpnn.Bpnn",
    "chronos": "cbm.production.models.chronos.Chronos",
    "ensemble": "cbm.production.models.ensemble.Ensemble",
    "gcn": "cbm.production.models.gcn.Gcn",
    "gcn_bigru": "cbm.production.models.gcn_bigru.GcnBiGru",
    "gcn_bigru_serial": "cbm.production.models.gcn_bigru_serial.GcnBiGruSerial",
    "life": "cbm.production.models.long_term.LongTermModel",
    "linear": "cbm.production.models.linear.Linear",
    "lstm_transfer": "cbm.production.models.lstm_transfer.LstmTransfer",
    "neighbour_linear": "cbm.production.models.neighbour_linear.NeighbourLinear",
    "persistence": "cbm.production.models.persistence.Persistence",
    "pyg": "cbm.production.networks.whole_graph.WholeGraphForecaster",
    "stgcn_module": "cbm.production.networks.stgcn.Stgcn",
    "recurrent": "cbm.production.models.recurrent.RecurrentForecaster",
    "simulation": "cbm.production.models.simulation.Simulation",
    "sklearn": "cbm.production.models.scikit.Sklearn",
    "xgboost": "cbm.production.models.trees.BoostedTrees",
    "cgan": "cbm.gas_content.models.cgan.Cgan",
    "log_mean": "cbm.gas_content.models.baselines.Mean",
    "log_ridge": "cbm.gas_content.models.baselines.Ridge",
    "log_xgboost": "cbm.gas_content.models.baselines.Trees",
    "drawdown": "cbm.surrogate.models.baselines.Drawdown",
    "lstm_proxy": "cbm.surrogate.models.lstm.LstmProxy",
    "mean_curve": "cbm.surrogate.models.baselines.MeanCurve",
    "graph_learned": "cbm.production.inputs.learned_graph.LearnedGraph",
    "graph_nearest": "cbm.production.graph.WellGraph",
    "impute_kalman": "cbm.production.models.transfer.cleaning.KalmanCleaner",
    "impute_last": "cbm.production.imputation.LastValue",
    "impute_none": "cbm.production.imputation.Imputer",
    "impute_xgboost": "cbm.production.imputation.BoostedImputer",
    "split_all": "cbm.learning.splits.Split",
    "split_cases": "cbm.surrogate.splits.CaseSplit",
    "split_kfold": "cbm.gas_content.splits.KFold",
    "split_targets": "cbm.production.data.target_split.TargetSplit",
    "split_time": "cbm.learning.splits.TimeSplit",
    "split_wells": "cbm.learning.splits.WellSplit",
    "split_zone": "cbm.learning.splits.ZoneSplit",
    "dataset_baiyanghe": "cbm.production.reading.baiyanghe.read_baiyanghe",
    "dataset_coal_block": "cbm.gas_content.simulated.block.read_block",
    "dataset_logs": "cbm.gas_content.reading.dataset.read_logs",
    "dataset_pads": "cbm.production.data.pads.make_pads",
    "dataset_runs": "cbm.surrogate.reading.read_cases",
    "dataset_shipped_runs": "cbm.surrogate.reading.read_shipped",
    "dataset_table": "cbm.production.reading.production.read_field",
    "dataset_tdgcn": "cbm.production.reading.tdgcn.read_tdgcn",
    "dataset_tough": "cbm.surrogate.tough.read_tough",
}
# A run may name these without `trust`: they only compute on numbers.
_HARMLESS_IN_TORCH = ("torch.nn.modules.loss.", "torch.nn.functional.", "torch.optim.")
_BY_PATH = {path: kind for kind, path in KINDS.items()}


def path_of(target: Callable) -> str:
    return f"{target.__module__}.{target.__qualname__}"


def has_kind(target: Callable) -> bool:
    return path_of(target) in _BY_PATH


def name_of(target: Callable) -> dict[str, Any]:
    """How a class is written. One that cbm does not list is also named by its path, which `trust` needs."""
    path, version = path_of(target), getattr(target, "format_version", 1)
    if path in _BY_PATH:
        return {KIND: _BY_PATH[path], VERSION: version}
    installed = [point.name for point in entry_points(group=ENTRY_POINTS) if _is(point, path)]
    return {KIND: installed[0] if installed else target.__name__, VERSION: version, CLASS: path}


def resolve(node: dict[str, Any], trust: Trust) -> Callable:
    """The class that a saved node names."""
    kind, path = str(node[KIND]), node.get(CLASS)
    if path is not None:
        target = _foreign(kind, str(path), [trust] if isinstance(trust, str) else list(trust or ()))
    elif kind in KINDS:
        target = locate(KINDS[kind])
    else:
        raise UserError(
            f"The run names the kind '{kind}', which this cbm lacks, so it is not loaded. Upgrade {DISTRIBUTION}."
        )
    if (saved := node.get(VERSION)) != (known := getattr(target, "format_version", 1)):
        package = target.__module__.partition(".")[0]
        raise UserError(
            f"The run was saved by version {saved} of '{kind}', and this {package} has version {known}. "
            f"Install the release of {DISTRIBUTION if package == 'cbm' else package} that saved it, or train anew."
        )
    return target


def locate(path: str) -> Callable:
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        remedy = (
            "Install its package, or add it to PYTHONPATH." if isinstance(error, ImportError) else "Check the name."
        )
        raise UserError(f"Cannot import {path}: {error}. {remedy}") from None


def require_trust(paths: Sequence[str], trust: Trust) -> None:
    """Refuse the dotted `paths` of classes unless each is harmless, or its package is trusted or installed for cbm."""
    trusted = ["cbm", *([trust] if isinstance(trust, str) else trust or ())]
    trusted += [point.module.partition(".")[0] for point in entry_points(group=ENTRY_POINTS)]
    foreign = [path for path in paths if not _needs_no_trust(path)]
    if refused := [path for path in foreign if path.partition(".")[0] not in trusted]:
        raise _untrusted(refused[0], sorted({path.partition(".")[0] for path in foreign} - {"cbm"}))


def _untrusted(path: str, packages: list[str]) -> UserError:
    those, value = ("that package", packages[0]) if len(packages) == 1 else ("its packages", f"[{','.join(packages)}]")
    return UserError(
        f"The run builds {path}, which is not part of cbm, so it is not loaded. If you trust {those}, add "
        f"trust={value}, or install it with an entry point in the group {ENTRY_POINTS}."
    )


def _needs_no_trust(path: str) -> bool:
    """Return whether `path` names a part of scikit-learn or of torch that a run may build without trust."""
    return is_harmless(path) or (path.startswith(_HARMLESS_IN_TORCH) and path_of(locate(path)) == path)


def _foreign(kind: str, path: str, trusted: list[str]) -> Callable:
    """Nothing is imported until its package is known to be installed for cbm, or trusted."""
    if _needs_no_trust(path):
        return locate(path)
    package = path.partition(".")[0]
    for point in entry_points(group=ENTRY_POINTS):
        if point.module.partition(".")[0] == package and (point.name == kind or _is(point, path)):
            return point.load()
    if package != "cbm" and package not in trusted:
        raise _untrusted(path, [package])
    target = locate(path)
    own = getattr(target, "__module__", "").partition(".")[0] == package  # and not one that it has imported
    if not own or (package == "cbm" and not (inspect.isclass(target) and issubclass(target, Settings))):
        raise UserError(f"The run builds {path}, which is no model or setting of {package}, so it is not loaded.")
    return target


def _is(point: Any, path: str) -> bool:
    """An entry point may name its class by a shorter path, through a package's __init__."""
    same_package = point.module.partition(".")[0] == path.partition(".")[0]
    return same_package and point.attr == path.rpartition(".")[2] and path_of(point.load()) == path
