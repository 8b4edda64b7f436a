// What the routes under /api and /ask reply with.

/** A stretch of a sentence's text, counted in code points. */
export interface Span {
  start: number;
  end: number;
  cell: string;
  role: string;
}

export interface Source {
  file: string | null;
  document: string | null;
  page: number | null;
  line: number | null;
}

/** A row of the table of events (docs/events.md). */
export interface Row extends Source, Record<string, unknown> {
  event_id: number;
  sentence: string;
  event: string;
  status: string | null;
  date: string | null;
  agent: string | null;
  patient: string | null;
  agent_name: string | null;
  patient_name: string | null;
  according_to: string | null;
  condition: string | null;
  sense: string | null;
  gloss: string | null;
  happened: number | null;
  probability: number | null;
}

export interface StoredEvent extends Row {
  sentence_id: number;
  spans: Span[];
}

export interface Answer extends Row {
  answer?: string;
  why_not?: string;
}

export interface Sentence extends Source {
  sentence_id: number;
  text: string;
  opens_paragraph: boolean;
}

/** `previous` and `next` are values for a place's `at`. */
export interface Page {
  events: StoredEvent[];
  first: number;
  previous: number | null;
  next: number | null;
}

export interface TextPage extends Page {
  sentences: Sentence[];
  sentence_count: number;
}

export interface Bar {
  since: string;
  until: string;
  count: number;
}

export interface Timeline extends Page {
  bars: Bar[];
  dated_count: number;
}

export interface GraphNode {
  name: string;
  label: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Edge {
  agent: string;
  patient: string;
  label: string;
  count: number;
  is_asserted: boolean;
  is_drawn: boolean;
  event_id: number;
}

export interface Graph {
  nodes: GraphNode[];
  edges: Edge[];
  pair_count: number;
  width: number;
  height: number;
}

export interface View {
  count: number;
  total: number;
  statuses: Record<string, number>;
  suggestions: Record<string, string[]>;
  text?: TextPage;
  timeline?: Timeline;
  graph?: Graph;
}

export interface Files {
  store: string | null;
  added: { file_id: number; name: string }[];
  largest_upload: number;
  largest_body: number;
}
