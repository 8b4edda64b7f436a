// The events that have a date: a bar for each period, and then the events in their order.
import { card, counted, empty, fill, h } from "../shared/elements.js";
import { headline, qualifiers, sourceOf } from "./events.js";
import { pager } from "./pager.js";
import { FROM_THE_TOP, inContext, link } from "./place.js";

/** @import { Bar, StoredEvent, Timeline } from "./types.d.ts" */

const MOST_TICKS = 12;
const PIXELS_A_TICK = 52;

/**
 * Write "2019-03" as "Mar 2019".
 * @param {string} date
 */
function spelt(date) {
  const [year, month, day] = date.split("-").map(Number);
  const name = month && new Date(2000, month - 1).toLocaleString("en", { month: "short" });
  return [day, name, year].filter(Boolean).join(" ");
}

/**
 * Name a bar by the last part of its date. January has the year instead.
 * @param {string} date
 */
const tick = (date) => spelt(date.replace(/^(\d{4})-01$/, "$1")).split(" ")[0];

/**
 * @param {Bar[]} bars
 * @param {number} width
 */
function chart(bars, width) {
  const most = Math.max(...bars.map(({ count }) => count), 1);
  const least = bars.length / Math.min(MOST_TICKS, width / PIXELS_A_TICK);
  const step = [1, 2, 3, 4, 6].find((divisor) => divisor >= least) ?? 12; // each January has a tick
  const hasFigures = width / bars.length > 8 * most.toLocaleString("en").length + 4;
  const columns = bars.map(({ since, until, count }, number) => {
    const period = since === until ? spelt(since) : `${spelt(since)}–${spelt(until)}`;
    const title = `${period}: ${counted(count, "event")}`;
    const bar = h("span", { class: "bar" }, hasFigures && h("i", {}, count.toLocaleString("en")));
    bar.style.height = `${(100 * count) / most}%`;
    const attributes = { title, "aria-label": title, id: `bar-${since}` };
    const column = count ? link(bar, { since, until, ...FROM_THE_TOP }, attributes) : h("span");
    return h("div", {}, column, h("small", {}, number % step === 0 && tick(since)));
  });
  return h("div", { class: "chart" }, columns);
}

/** @param {StoredEvent[]} events */
function chronicle(events) {
  const items = events.map((event, number) => {
    const isNewDate = event.date !== events[number - 1]?.date;
    const content = [
      headline(event),
      qualifiers(event, false),
      h("span", { class: "quoted small", dir: "auto" }, event.sentence),
      h("bdi", { class: "soft small" }, sourceOf(event)),
    ];
    const date = h("time", {}, isNewDate && spelt(event.date ?? ""));
    return h("li", { class: isNewDate && "dated" }, date, link(content, inContext(event.event_id)));
  });
  return h("ol", { class: "chronicle" }, items);
}

/**
 * @param {HTMLElement} view
 * @param {Timeline} timeline
 * @param {number} count Of the events that pass the filters, with a date or without.
 */
export function showTimeline(view, timeline, count) {
  const { bars, events, dated_count } = timeline;
  if (!dated_count) {
    const why = "An event gets one from words such as “in March 2019”.";
    fill(view, empty(`None of these events has a date. ${why}`));
    return;
  }
  const [since, until] = [bars[0].since, bars[bars.length - 1].until];
  const span = since === until ? since : `${spelt(since)} to ${spelt(until)}`;
  const vague = dated_count - bars.reduce((sum, bar) => sum + bar.count, 0);
  const notes = [
    `Dated: ${dated_count.toLocaleString("en")} of ${counted(count, "event")}.`,
    vague > 0 && `Too vague for a bar: ${vague.toLocaleString("en")}.`,
    "Choose a bar to look closer.",
  ];
  const caption = h("p", { class: "soft small" }, notes.filter(Boolean).join(" "));
  const overview = card(span, chart(bars, view.clientWidth - 40), caption);
  const all = h("div", { class: "pane" }, overview, card("", chronicle(events)));
  fill(view, all, pager(timeline, "Events", events.length, dated_count));
}
