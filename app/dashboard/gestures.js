// Choosing a date and zooming on a chart of time, alike for mouse, pen and touch.

const DRAG = 8; // pixels; a hand seldom stays still during a click

/** `on` has `pick(time)`, `zoom(from, to)` and `reset()`. */
export function listen(chart, on) {
  const { over } = chart;
  const place = (event) => Math.min(Math.max(event.clientX - over.getBoundingClientRect().left, 0), over.clientWidth);
  const mark = (left, width) => chart.setSelect({ left, width, top: 0, height: over.clientHeight }, false);
  let start = null;

  over.onpointerdown = (event) => {
    if (event.button || !event.isPrimary) return;
    start = place(event);
    over.setPointerCapture(event.pointerId);
  };
  over.onpointermove = (event) => {
    const width = start === null ? 0 : Math.abs(place(event) - start);
    mark(Math.min(place(event), start), width < DRAG ? 0 : width);
  };
  over.onpointercancel = () => {
    start = null;
    mark(0, 0);
  };
  over.onpointerup = (event) => {
    if (start === null) return;
    const ends = [start, place(event)];
    const [from, to] = ends.map((end) => chart.posToVal(end, "x"));
    over.onpointercancel();
    if (Math.abs(ends[1] - ends[0]) < DRAG) on.pick(from);
    else on.zoom(Math.min(from, to), Math.max(from, to));
  };
  over.ondblclick = () => on.reset();
}

const never = () => null;
const hovering = (_, __, handle) => (event) => matchMedia("(hover: hover)").matches && handle(event);

/** uPlot's own cursor only follows a mouse, and leaves the buttons to `listen`. */
export const CURSOR = {
  y: false,
  drag: { x: false, y: false, click: never },
  bind: { mousedown: never, mouseup: never, dblclick: never, mousemove: hovering },
};
