// The moment that is shown and the person who is pinned. Every part of the player draws from here.

const WHOLE_PLAY = 14000; // milliseconds, at the usual speed
const LONGEST_STEP = 700;

export class Position {
  #listeners = [];
  #timer = null;

  constructor(stops) {
    this.last = stops - 1;
    this.stop = this.last;
    this.speed = 1;
    this.pinned = null;
  }

  get isPlaying() {
    return this.#timer !== null;
  }

  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  announce() {
    for (const listener of this.#listeners) listener();
  }

  goTo(stop) {
    this.stop = Math.max(0, Math.min(stop, this.last));
    this.pause();
  }

  pin(person) {
    this.pinned = person;
    this.announce();
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.announce();
  }

  playOrPause() {
    if (this.isPlaying) this.pause();
    else this.#playFrom(this.stop === this.last ? 0 : this.stop);
  }

  #playFrom(stop) {
    this.stop = stop;
    const wait = Math.min(LONGEST_STEP, WHOLE_PLAY / this.last) / this.speed;
    this.#timer = stop < this.last ? setTimeout(() => this.#playFrom(stop + 1), wait) : null;
    this.announce();
  }
}
