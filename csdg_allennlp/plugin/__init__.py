"""Everything that is registered with AllenNLP. Only this package imports it, or torch."""

import importlib
import pkgutil

from csdg_allennlp.errors import require_extra
from csdg_allennlp.plugin.error_display import hide_input_tracebacks

require_extra("train", "The AllenNLP plugin")
hide_input_tracebacks()

# `.allennlp_plugins` imports this module alone, so it registers the rest.
for _package in ("dataset_readers", "modules", "models", "predictors", "training"):
    _path = importlib.import_module(f"{__name__}.{_package}").__path__
    for _module in pkgutil.iter_modules(_path):
        importlib.import_module(f"{__name__}.{_package}.{_module.name}")
