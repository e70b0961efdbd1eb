"""JSON lines in and out, where a bad record does not end the run."""

import json
import locale
import logging
from typing import Any

from allennlp.common.util import JsonDict
from allennlp.data import Instance
from allennlp.predictors import Predictor

from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.json_files import load_json

logger = logging.getLogger(__name__)

# Marks a line that was not JSON. AllenNLP needs `load_line` to return something serialisable.
_UNREADABLE = "unreadable_line"


class RecordPredictor(Predictor):
    """A bad record gives `{"error": ...}` in its place."""

    def load_line(self, line: str) -> JsonDict:
        try:
            return load_json(line.lstrip("\ufeff"))
        except InputError as error:
            return {_UNREADABLE: str(error)}

    def dump_line(self, outputs: JsonDict) -> str:
        # AllenNLP writes in the locale's encoding, where only escapes are sure to fit.
        escape = locale.getpreferredencoding(False).lower().replace("-", "") != "utf8"
        return json.dumps(outputs, ensure_ascii=escape) + "\n"

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        outputs = []
        for record, result in zip(inputs, self._predict_records(inputs), strict=True):
            if isinstance(result, InputError):
                cause = record.get(_UNREADABLE, result) if isinstance(record, dict) else result
                logger.error("bad record %.80r: %s", record, cause)
                result = {"error": str(cause)}
            outputs.append(result)
        return outputs

    def _predict_records(self, records: list[Any]) -> list[JsonDict | InputError]:
        raise NotImplementedError
