"""Everything that is registered with AllenNLP. Only this package imports it, or torch."""

import importlib
import pkgutil

from csdg_allennlp.errors import require_extra
from csdg_allennlp.plugin.command_line import is_allennlp_command, prepare_command

require_extra("train", "The AllenNLP plugin")
if is_allennlp_command():
    prepare_command()

# `.allennlp_plugins` imports this module alone, so it registers the rest.
for _package in ("heads", "dataset_readers", "modules", "models", "predictors", "training"):
    _path = importlib.import_module(f"{__name__}.{_package}").__path__
    for _module in pkgutil.iter_modules(_path):
        importlib.import_module(f"{__name__}.{_package}.{_module.name}")
