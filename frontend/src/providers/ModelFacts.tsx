import "./providers.css";

import { Eye } from "lucide-react";

import type { ModelInfo } from "../api";
import { formatCount } from "../ui/format";
import { isFree } from "./override";

function priceOf(model: ModelInfo): string {
  if (isFree(model)) return "local";
  const { price } = model;
  const dollars = (amount: number) => `$${Number(amount.toPrecision(3))}`;
  return price ? `${dollars(price.input)} / ${dollars(price.output)}` : "no price";
}

/** Whether a model sees pictures, its window and its price, in columns. */
export function ModelFacts({ model }: { model: ModelInfo }) {
  return (
    <span className="model-facts detail">
      <span className="row" title={model.vision ? "Sees pictures" : undefined}>
        {model.vision && <Eye role="img" aria-label="Sees pictures" />}
      </span>
      <span title="Context window, in tokens">{formatCount(model.window)}</span>
      <span title="Price of a million tokens, in / out">{priceOf(model)}</span>
    </span>
  );
}
