"""Show the optimizers, problems and experiments, a line each.

lowbudget list
lowbudget list optimizer                 one of the three kinds
lowbudget list bbob                      the problems of one suite
lowbudget list --config-dir my_conf      with those of your own folder
"""

from lowbudget.cli import terminal
from lowbudget.cli.arguments import parse_call
from lowbudget.cli.composer import Composer, composer
from lowbudget.cli.flags import bare_words
from lowbudget.components import catalog
from lowbudget.components.contracts import Optimizer, Problem
from lowbudget.components.options import build
from lowbudget.core.errors import UsageError, unknown

_GROUPS = ("optimizer", "problem", "experiment")


def run(arguments: list[str]) -> int:
    wanted = [word for _, word in bare_words(arguments)]
    call = parse_call([word for word in arguments if word not in wanted])
    if strange := [key for key in call.overrides if key != "store"]:
        raise unknown("key", strange[0], ["store"])
    with composer(call.config_dirs) as configs:
        suites = {name.partition("/")[0] for name in configs.names("problem") if "/" in name}
        if strange := [word for word in wanted if word not in (*_GROUPS, *suites)]:
            raise unknown("kind or suite", strange[0], [*_GROUPS, *suites])
        for group in _GROUPS:
            names = configs.names(group)
            if wanted and group not in wanted:
                names = [name for name in names if group == "problem" and name.partition("/")[0] in wanted]
            if names:
                _show(group, {name: _describe(configs, group, name) for name in names})
    return 0


def _show(group: str, lines: dict[str, str]) -> None:
    terminal.say(f"{group}=", "bold")
    width = max(map(len, lines))
    for name, text in lines.items():
        terminal.say(f"  {name:<{width}}  {text}".rstrip())


def _describe(configs: Composer, group: str, name: str) -> str:
    if group == "experiment":
        return _first_comment(configs, name)
    config = configs.read(group, name)
    about = config.get("about")
    summary = str(about.get("summary", "")) if isinstance(about, dict) else ""
    try:
        component = build(Optimizer, group, config) if group == "optimizer" else build(Problem, group, config)
        missing = [library for library in component.libraries if library.version is None]
    except UsageError:  # it needs a value from the user, and any other fault is told when it is chosen
        return summary
    if isinstance(component, Optimizer) and any(component.abilities):
        summary += f" [handles {component.abilities}]"
    return f"{summary} [not installed: {missing[0].install_command}]" if missing else summary


def _first_comment(configs: Composer, name: str) -> str:
    folder = catalog.CONF if name in catalog.names("experiment") else configs.added
    lines = (folder / "experiment" / f"{name}.yaml").read_text(encoding="utf-8").splitlines()
    return next((line[1:].strip() for line in lines if line.startswith("#") and "@package" not in line), "")
