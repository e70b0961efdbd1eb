// What `csdg finetune` trains with. `stored` is the config of the model at the path `start`.
local common = import 'common.libsonnet';

function(stored, start, epochs, metrics)
  local embedders = stored.model.text_field_embedder.token_embedders;
  local name = std.objectFields(embedders)[0];
  local architecture = std.get(embedders[name], 'architecture', {});
  local is_small = std.get(architecture, 'hidden_size', 768) <= 384;

  common.base + stored {
    model+: {
      initializer: { archive: start, keep_vocabulary: true, temperature: 2.5 },
      text_field_embedder+: { token_embedders+: { [name]+: { piece_dropout: 0.15 } } },
      dropout: 0.2,
      label_smoothing: 0.1,
    },
    data_loader+: { batch_tokens: 1000 },
    trainer: common.trainer(
      epochs,
      metrics,
      lr=1e-3,
      transformer_lr=if is_small then 5e-4 else 6e-5,
      layers=std.get(architecture, 'num_hidden_layers', 12),
    ),
  }
