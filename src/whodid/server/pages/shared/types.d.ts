// A sentence as on a line of JSON Lines (docs/formats.md).

/** The first word, and one past the last. */
export type Span = [number, number];

export interface Predicate {
  index: number;
  text?: string;
  lemma?: string;
  sense?: string;
  guessed?: boolean;
  particles?: number[];
}

/** It has a head, a span or both. */
export interface Argument {
  role: string;
  head?: number;
  span?: Span;
  text?: string;
  probability?: number;
  description?: string;
}

export interface Frame {
  predicate: Predicate;
  arguments: Argument[];
  partial?: boolean;
}

export interface Sentence {
  words: string[];
  frames: Frame[];
  text?: string;
  document?: string;
  translation?: string;
  morphemes?: unknown;
  glosses?: unknown;
}
