<?xml version="1.0"?>
<property-set>
<property><id>a</id><formula><place-bound><place>lock</place><place>worn</place></place-bound></formula></property>
<property><id>b</id><formula><exists-path><finally><conjunction><deadlock/><integer-le><integer-constant>1</integer-constant><tokens-count><place>worn</place></tokens-count></integer-le></conjunction></finally></exists-path></formula></property>
<property><id>c</id><formula><all-paths><until><before><next><true/></next></before><reach><negation><is-fireable><transition>ask1</transition></is-fireable></negation></reach></until></all-paths></formula></property>
<property><id>d</id><formula><all-paths><globally><integer-ge><integer-sum><integer-constant>2</integer-constant><tokens-count><place>lock</place></tokens-count></integer-sum><integer-difference><integer-constant>2</integer-constant><integer-constant>1</integer-constant></integer-difference></integer-ge></globally></all-paths></formula></property>
</property-set>
