"""Making sentences out of stored text. **A default babble is chosen in `Babbler.compose`.**

There are four ways of speaking:

    swapping     puts a noun phrase into another message's sentence. It is the default for `english`.
    splicing     joins two lines where they share words. It is the default otherwise.
    a walk       follows the chain word by word, for `order:N`. It is in `models.chain.walks`.
    spelling     goes letter by letter, for `letters:N`

The rest serves them:

    factory      sets up a `Babbler` for one request, with its scope's text, `survey`, `style` and `memory`
    babbler      turns a request into `constraints`, and the chosen lines into a `Babble`
    replies      answers a prompt, with a `Babbler`
    lookups      finds the messages that have a word or a phrase
    search       is what a swap and a splice share: a `pool` of messages, one of the `lengths`, and the check
                 for `flaws`, such as being `recent`

In a swap or a splice, every adjacent pair of words was learned. All that is random comes from the `Random`
passed in.
"""
