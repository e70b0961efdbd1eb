// What `csdg finetune` trains with. `stored` is the config of the model at the path `start`.
local common = import 'common.libsonnet';

function(stored, start, epochs, metrics)
  local embedders = stored.model.text_field_embedder.token_embedders;
  local name = std.objectFields(embedders)[0];
  local architecture = std.get(embedders[name], 'architecture', {});

  common.base + stored {
    model+: {
      initializer: { archive: start, keep_vocabulary: true },
      text_field_embedder+: { token_embedders+: { [name]+: { piece_dropout: 0.1 } } },
      label_smoothing: 0.1,
    },
    data_loader+: { batch_tokens: 400 },
    trainer: common.trainer(
      epochs, metrics, lr=5e-4, transformer_lr=1e-4, layer_decay=0.9,
      layers=std.get(architecture, 'num_hidden_layers', 12),
    ),
  }
