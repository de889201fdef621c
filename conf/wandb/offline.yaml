enabled: true
project: null # a name sends the results to that project; without one they stay in the store
entity: null # the team or the user, by default the one who is logged in
group: null # a label for the runs
tags: [] # further labels, as in `pilot,cpu`
max_runs: 200 # a larger sweep logs only its comparison
timeout: 30 # seconds for which a server may make no progress
max_wait: 300 # seconds on top of that, if its rate limit asks for a wait
refresh: 60 # the least seconds between comparisons during an online sweep; `null` logs nothing until a sweep ends
