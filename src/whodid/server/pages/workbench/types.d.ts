// What the workbench's routes send and take (server/workbench.py).
import type { Sentence } from "../shared/types.d.ts";

export type Status = "open" | "draft" | "done" | "skipped";

export interface Role {
  name: string;
  meaning: string;
  key: string;
}

export interface Roleset {
  id: string;
  gloss: string;
  /** What each numbered role stands for. */
  roles: Record<string, string>;
}

export interface Shown {
  sentence: Sentence;
  direction: "ltr" | "rtl";
  /** The rolesets of the sentence's frames. */
  rolesets: Roleset[];
}

/** One annotator's labels of a disputed sentence. */
export interface Side extends Shown {
  annotator: string;
  note: string;
  differing_words: number[];
  differing_pieces: { predicate: number; role: string; start: number; reason: string }[];
}

/** A sentence with this annotator's labels, or with those of its settlement. */
export interface Item extends Shown {
  id: number;
  version: number;
  status: Status;
  note: string;
  settling: boolean;
  is_proposal: boolean;
  is_blind: boolean;
  is_settled: boolean;
  is_removed: boolean;
  before: number | null;
  after: number | null;
  basis?: number;
  sides?: Side[];
}

/** See `Change` in tasks/workbench/edits.py. */
export interface Change {
  kind: string;
  predicate?: number | null;
  start?: number;
  end?: number;
  value?: string;
}

/** What the annotator has asked for. It can be applied to any version of its sentence. */
export interface Edit {
  /** How a message names it, as in "your note". */
  description: string;
  change?: Change;
  note?: string;
  status?: Status;
}

/** An edit, with the sentence as the page showed it at the time. */
export interface Attempt {
  edit: Edit;
  item: Item;
}

export interface State {
  project: string;
  annotator: string;
  identity: string;
  total: number;
  done: number;
  announcement: string | null;
  learning: { doing: string | null; message: string; error: string | null };
}

export interface Round {
  sentences: number;
  held_out: number;
  f1: number | null;
}

/** A tier of an ELAN file, with the job that it is given. */
export interface Tier {
  name: string;
  job: string;
  depth: number;
  count: number;
  example: string;
}

export interface Preview {
  tiers: Tier[];
  /** The tiers that have a job, with the main translation and glosses before the others. */
  used: Pick<Tier, "name" | "job">[];
  count: number;
  sentences: (Sentence & { speaker?: string; tags?: string[] })[];
}

export interface Progress {
  finished: number;
  disputed: number;
  drafted: number;
  rounds: Round[];
  elan_files: { key: number; name: string }[];
  model: { start: string; is_trained: boolean; earlier: string[] };
}
