description: Anything else. The agent looks facts up before it answers.
kind: react
prompt: For a fact, call search_wikipedia first. For news or prices, call web_search. For anything else, just answer.
