"""With a latent period of about two days, what does closing the classes on day 10 do?"""

import numpy as np
from scipy import stats

import groundswell as gs

# A made-up school day of ten classes. For recorded contacts, use gs.read_network alike.
random = np.random.default_rng(1)
pupil, other = random.integers(250, size=(2, 50_000))
other = np.where(random.random(50_000) < 0.9, pupil // 25 * 25 + other % 25, other)
seconds = random.integers(8 * 3600, 16 * 3600, 50_000).astype("timedelta64[s]")
contacts = {"time": np.datetime64("2024-01-08") + seconds, "i": pupil, "j": other}
day = gs.Network.from_frame(contacts, direction="undirected", time="time", duration="20s")

latent = gs.After(stats.gamma(4, scale=0.5), unit="d")
flu = gs.SEIR("0.6/h", latent=latent, duration="3d")
plans = {"closed on day 10": [gs.Scale(0, at="10d")]}
term = day.repeated(70, every="1d")
found = gs.compare_scenarios(term, flu, plans, seeds=gs.RandomSeeds(count=2), runs=300, rng=1)
print(found)
found.save("school_closure.png")
