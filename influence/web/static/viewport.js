// Zooming and moving the board.
import { byId } from "./dom.js";

const READABLE = 0.72; // the zoom at which a large board opens
const CLICKABLE = 0.4; // below this, a click on a card zooms in on it
const LARGEST = 2;
const STEP = 1.25;
const MARGINS = 32;

const viewport = byId("viewport");
let size = null;
let zoom = 1;
let fingerGap = 0; // during a pinch

const isListed = () => !byId("arcs").checkVisibility();

export function setBoardSize(next) {
  const isFirst = size === null;
  size = next;
  viewport.style.setProperty("--width", `${size[0]}px`);
  viewport.style.setProperty("--height", `${size[1]}px`);
  if (isFirst) opening.observe(viewport);
}

// It has no size to fit into until its view is shown.
const opening = new ResizeObserver(() => {
  if (!viewport.clientWidth) return;
  opening.disconnect();
  setZoom(Math.max(fitting(), READABLE));
  if (isListed()) return;
  const card = viewport.querySelector(".awaited") ?? mostCentralCard();
  const isFar = card.getBoundingClientRect().right > viewport.getBoundingClientRect().right || fitting() < CLICKABLE;
  if (isFar) centre(card);
});

export function goTo(card) {
  if (zoom < READABLE) setZoom(1);
  centre(card);
  viewport.querySelector(".found")?.classList.remove("found");
  card.classList.add("found");
}

function centre(card) {
  card.scrollIntoView({ block: "center", inline: "center" });
}

function mostCentralCard() {
  const cards = [...byId("cards").children];
  const distance = (one, other) => Math.hypot(one.offsetLeft - other.offsetLeft, one.offsetTop - other.offsetTop);
  const totals = cards.map((card) => cards.reduce((total, other) => total + distance(card, other), 0));
  return cards[totals.indexOf(Math.min(...totals))];
}

function fitting() {
  return Math.min(1, (viewport.offsetWidth - MARGINS) / size[0], (viewport.offsetHeight - MARGINS) / size[1]);
}

function setZoom(next) {
  zoom = next;
  viewport.style.setProperty("--zoom", zoom);
}

// What lies under the pointer, or else in the middle, stays there.
function zoomBy(factor, pointer) {
  const room = viewport.getBoundingClientRect();
  const [x, y] = pointer ?? [room.left + room.width / 2, room.top + room.height / 2];
  const before = byId("frame").getBoundingClientRect();
  setZoom(Math.min(Math.max(zoom * factor, Math.min(fitting(), CLICKABLE)), LARGEST));
  const after = byId("frame").getBoundingClientRect();
  const scale = after.width / before.width;
  viewport.scrollBy(after.left + (x - before.left) * scale - x, after.top + (y - before.top) * scale - y);
}

byId("zoom-in").onclick = () => zoomBy(STEP);
byId("zoom-out").onclick = () => zoomBy(1 / STEP);
byId("fit").onclick = () => setZoom(fitting());
byId("arrangement").onclick = ({ target }) => {
  target.textContent = byId("workspace").classList.toggle("listed") ? "Map" : "List";
  setZoom(fitting());
};

viewport.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomBy(STEP ** (-event.deltaY / 100), [event.clientX, event.clientY]);
}, { passive: false });

for (const type of ["touchstart", "touchmove"]) viewport.addEventListener(type, pinch, { passive: false });

function pinch(event) {
  if (event.touches.length !== 2 || isListed()) return;
  event.preventDefault();
  const [one, other] = event.touches;
  const gap = Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
  const middle = [(one.clientX + other.clientX) / 2, (one.clientY + other.clientY) / 2];
  if (event.type === "touchmove" && fingerGap) zoomBy(gap / fingerGap, middle);
  fingerGap = gap;
}

viewport.addEventListener("click", (event) => {
  const card = event.target.closest(".node");
  if (!card || zoom >= CLICKABLE || isListed()) return;
  event.stopPropagation();
  goTo(card);
}, { capture: true });

byId("frame").onpointerdown = (event) => {
  if (event.pointerType === "mouse" && !event.target.closest(".node")) byId("frame").setPointerCapture(event.pointerId);
};
byId("frame").onpointermove = (event) => {
  if (event.pointerType === "mouse" && byId("frame").hasPointerCapture(event.pointerId)) viewport.scrollBy(-event.movementX, -event.movementY);
};
