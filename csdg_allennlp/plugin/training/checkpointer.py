"""Checkpoints that survive a kill in the middle of saving."""

import zipfile

from allennlp.training import Checkpointer


@Checkpointer.register("whole_checkpoints")
class WholeCheckpointer(Checkpointer):
    """Passes over a checkpoint that was cut short, where the stock one fails to load it."""

    def _find_all_checkpoints(self) -> set[tuple[int, int]]:
        # Torch saves a zip, whose directory is written last.
        return {
            step
            for step in super()._find_all_checkpoints()
            if zipfile.is_zipfile(self._model_state_path(*step))
            and zipfile.is_zipfile(self._training_state_path(*step))
        }
