// Notes where a row with some text stands in each frame, from the last frame in which a long answer is still out of
// sight until ten frames after it is shown. It counts frames, as the page does, so a machine's speed changes nothing.
(text) =>
  new Promise((done) => {
    let places = [];
    const look = () => {
      const row = [...document.querySelectorAll(".transcript-row")].findLast((each) => each.textContent.includes(text));
      const place = row ? Math.round(row.getBoundingClientRect().top) : -1;
      if (document.querySelector(".markdown-room")) places = [place];
      else if (places.length > 0) places.push(place);
      if (places.length > 10) done(places);
      else requestAnimationFrame(look);
    };
    look();
  })
