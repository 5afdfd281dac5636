# Any checkpoint of Chronos, Chronos-Bolt, Chronos-2 or Chronos-3, zero-shot. Needs the `chronos` extra.
_target_: cbm.production.models.chronos.Chronos
source: amazon/chronos-2  # a name on Hugging Face, or a folder. This one downloads about 480 MB on first use
context: 512  # steps of history that it reads
seed: ${seed}  # only the first generation, such as amazon/chronos-t5-small, draws samples
