// What `csdg finetune` trains with. `stored` is the config of the model at the path `start`.
local common = import 'common.libsonnet';

function(stored, start, epochs, batch_tokens, metrics)
  local embedders = stored.model.text_field_embedder.token_embedders;
  local name = std.objectFields(embedders)[0];
  local architecture = std.get(embedders[name], 'architecture', {});
  local is_small = std.get(architecture, 'hidden_size', 768) <= 384;
  // Graphs of another corpus are noisy and follow other habits. The model's own are neither.
  local has_graphs = std.member(metrics, '+LF');
  local has_names = std.member(metrics, '+entities');

  common.base + stored {
    model+: {
      initializer: { archive: start, keep_vocabulary: true, temperature: if has_graphs then 2.5 else 1 },
      text_field_embedder+: {
        token_embedders+: { [name]+: { piece_dropout: if has_graphs then 0.15 else 0.05 } },
      },
      dropout: if has_graphs then 0.2 else 0.1,
      label_smoothing: if has_graphs then 0.1 else 0,
      [if has_names then 'heads']+: { entities+: { weight: 4 } },
    },
    data_loader+: { batch_tokens: batch_tokens },
    trainer: common.trainer(
      epochs,
      metrics,
      lr=1e-3 * std.sqrt(batch_tokens / 1000),
      transformer_lr=(if is_small then 5e-4 else 6e-5) * std.sqrt(batch_tokens / 1000),
    ) {
      // The encoder would forget names. Those of the user's need all that it learns.
      [if is_small && has_graphs && !has_names then 'moving_average']: { type: 'with_start' },
      // This head is often new.
      optimizer+: { parameter_groups+: if has_names then [[['^heads\\.entities\\.'], { lr: 5e-3 }]] else [] },
    },
  }
