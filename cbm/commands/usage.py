"""A verb's help, from its config files."""

from cbm.paths import CONF, options

_TRAIN = ("task", "dataset", "model", "trainer", "split", "graph", "impute")
GROUPS = {
    "train": _TRAIN,
    "eval": ("dataset", "split"),
    "predict": ("dataset",),
    "optimize": ("dataset",),
    "ablate": ("experiment", *_TRAIN),
    "tune": ("search", *_TRAIN),
    "check": ("task", "dataset"),
    "simulate": ("scenario",),
    "pretrain": (),
    "ui": (),
}


def usage(verb: str, purpose: str, example: str) -> str:
    lines = [f"{purpose}.\n", f"  cbm {verb} {example}\n"]
    lines += [f"{group}: {', '.join(options(group))}" for group in GROUPS[verb]]
    if verb in ("optimize", "ablate", "tune"):
        lines += ["", _keys(f"{verb}.yaml")]
        if verb == "ablate":
            lines.append(_keys("compare.yaml"))
    elif verb == "predict":
        lines += [f"\ntask={task}\n{_keys(f'request/{task}.yaml')}" for task in options("request")]
    elif verb != "ui":
        lines.append(f"\nEvery key, with its value:  cbm {verb} ... --cfg job")
    return "\n".join(lines)


def _keys(name: str) -> str:
    """The commented top-level keys of a config file."""
    lines = (CONF / name).read_text(encoding="utf-8").splitlines()
    return "\n".join(f"  {line}" for line in lines if line[:1].isalpha() and "  # " in line)
