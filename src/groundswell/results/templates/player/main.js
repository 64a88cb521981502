// <groundswell-player>. As an element of its own, it works wherever and however often it is put.

import { setUpCard } from "./card.js";
import { setUpControls } from "./controls.js";
import { setUpCurve } from "./curve.js";
import { setUpKey } from "./key.js";
import { setUpKeyboard } from "./keyboard.js";
import { inOrderOfJoining, peopleOf } from "./people.js";
import { setUpPicture } from "./picture.js";
import { setUpPointer } from "./pointer.js";
import { Position } from "./position.js";
import { setUpSearch } from "./search.js";

class Player extends HTMLElement {
  #position = null;

  connectedCallback() {
    if (this.#position) return;
    const scene = JSON.parse(this.querySelector('[type="application/json"]').textContent);
    const people = peopleOf(scene);
    const inOrder = inOrderOfJoining(people, scene.people.turn);
    const picture = this.querySelector(".gs-picture");
    const position = new Position(scene.times.length);
    this.#position = position;
    setUpControls(this, scene, position);
    setUpKey(this, scene, position);
    setUpCurve(this, scene, position);
    setUpPicture(picture, scene, people, position);
    setUpPointer(picture, people, position);
    setUpKeyboard(picture, inOrder, position);
    setUpSearch(this, inOrder, position);
    setUpCard(this, scene, position);
  }

  disconnectedCallback() {
    this.#position.pause();
  }
}

if (!customElements.get("groundswell-player")) customElements.define("groundswell-player", Player);
