// The buttons, the slider, the speed and the clock.

export function setUpControls(root, scene, position) {
  const play = root.querySelector(".gs-play");
  const slider = root.querySelector(".gs-slider");
  const speed = root.querySelector(".gs-speed");
  const clock = root.querySelector(".gs-clock");

  play.onclick = () => position.playOrPause();
  root.querySelector(".gs-back").onclick = () => position.goTo(position.stop - 1);
  root.querySelector(".gs-forward").onclick = () => position.goTo(position.stop + 1);
  slider.oninput = () => position.goTo(slider.valueAsNumber);
  speed.onchange = () => {
    position.speed = Number(speed.value);
  };

  position.watch(() => {
    const moment = scene.moments[position.stop];
    play.textContent = position.isPlaying ? "Pause" : "Play";
    slider.value = position.stop;
    slider.setAttribute("aria-valuetext", moment);
    clock.textContent = moment;
  });

  // After Back, a browser may have put its own values into the controls.
  const restore = () => {
    speed.value = position.speed;
    position.pause();
  };
  window.addEventListener("pageshow", restore);
  restore();
}
