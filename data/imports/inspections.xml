<?xml version="1.0" encoding="UTF-8"?>
<!-- Fiction: an export from the database of Aldermoor Testing. -->
<inspections>
  <inspection number="AT2104" day="2024-02-12">
    <site>North Quay</site>
    <item kind="chain" make="Hallam &amp; Roe"/>
    <verdict>pass</verdict>
    <remarks>The chain held its proof load. Wear on the links is slight.</remarks>
  </inspection>
  <inspection number="AT2118" day="2024-03-04">
    <site>Dry Dock</site>
    <item kind="sling" make="Hallam &amp; Roe"/>
    <verdict>pass</verdict>
    <remarks>The sling is faded but sound. Samir Haddad will replace the label.</remarks>
  </inspection>
  <inspection number="AT2140" day="2024-04-15">
    <site>Gannet Wharf</site>
    <item kind="shackle" make="Hallam &amp; Roe"/>
    <verdict>pass</verdict>
    <remarks>The pin turns freely and the bow is true.</remarks>
  </inspection>
  <inspection number="AT2163" day="2024-05-20">
    <site>Grain Terminal</site>
    <item kind="hoist" make="Ostrand Marine"/>
    <verdict>fail</verdict>
    <remarks>The brake slipped under half load. Hattie Lomax has locked the hoist out.</remarks>
  </inspection>
  <inspection number="AT2185" day="2024-06-17">
    <site>North Quay</site>
    <item kind="sling" make="Corvane Rigging"/>
    <verdict>fail</verdict>
    <remarks>The stitching of this new sling opened at the proof load. No certificate came with it.</remarks>
  </inspection>
  <inspection number="AT2186" day="2024-06-17">
    <site>North Quay</site>
    <item kind="shackle" make="Corvane Rigging"/>
    <verdict>pass</verdict>
    <remarks>The shackle held its proof load, though the marking is faint.</remarks>
  </inspection>
  <inspection number="AT2192" day="2024-06-24">
    <site>Dry Dock</site>
    <item kind="sling" make="Seagrip"/>
    <verdict>fail</verdict>
    <remarks>The sling stretched, and its stitching began to lift. The result was sent to Dana Whitlock.</remarks>
  </inspection>
  <inspection number="AT2210" day="2024-07-15">
    <site>Tank Farm</site>
    <item kind="sling" make="Hallam &amp; Roe"/>
    <verdict>pass</verdict>
    <remarks>The sling held its proof load with no damage.</remarks>
  </inspection>
  <inspection number="AT2247" day="2024-08-26">
    <site>Gannet Wharf</site>
    <item kind="chain" make="Hallam &amp; Roe"/>
    <verdict>pass</verdict>
    <remarks>One hook needs a new latch. The chain itself is sound.</remarks>
  </inspection>
  <inspection number="AT2320" day="2024-11-18">
    <site>North Quay</site>
    <item kind="sling" make="Hallam &amp; Roe"/>
    <verdict>pass</verdict>
    <remarks>All twelve replacement slings held. Priya Raman has the certificates.</remarks>
  </inspection>
</inspections>
