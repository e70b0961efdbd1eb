"""Everything that is registered with AllenNLP. Only this package imports it, or torch."""

import importlib
import pkgutil

from csdg_allennlp.errors import require_extra
from csdg_allennlp.plugin.command_line import is_allennlp_command, prepare_command

require_extra("train", "The AllenNLP plugin")
if is_allennlp_command():
    prepare_command()

# The public way in, for docs/extending.md. These import AllenNLP, so they follow the check.
# ruff: noqa: E402
from csdg_allennlp.decoding.graphs import register_decoder
from csdg_allennlp.plugin.heads.base import Head
from csdg_allennlp.plugin.heads.graph import ArcLoss
from csdg_allennlp.plugin.heads.tags import TagsHead
from csdg_allennlp.plugin.modules.scorers import ArcScorer, LabelScorer

__all__ = ["ArcLoss", "ArcScorer", "Head", "LabelScorer", "TagsHead", "register_decoder"]

# `.allennlp_plugins` imports this module alone, so it registers the rest.
for _package in ("heads", "dataset_readers", "modules", "models", "predictors", "training"):
    _path = importlib.import_module(f"{__name__}.{_package}").__path__
    for _module in pkgutil.iter_modules(_path):
        importlib.import_module(f"{__name__}.{_package}.{_module.name}")
